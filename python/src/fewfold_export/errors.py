class ExportError(ValueError):
    """The model cannot be exported as asked. The message says why, and how to mend it."""
