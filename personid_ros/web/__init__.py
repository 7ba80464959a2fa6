"""The application of `personid web`: pages rendered on the server, over the code of `people/`."""
