"""One blueprint for each part of the application. A GET changes nothing."""
