"""What any app needs: errors, text, files, tables, storage, and base classes for views and commands."""
