"""What any app needs, with no radiology in it: errors, text, files, tables, storage, API and command bases."""
