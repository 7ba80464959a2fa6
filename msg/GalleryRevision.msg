# Says that the store has changed. It holds no names; `get_gallery` gives the content.

uint64 revision
