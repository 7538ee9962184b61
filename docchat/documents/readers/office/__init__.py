"""Readers of Word, PowerPoint, spreadsheet, OpenDocument, RTF and EPUB files."""
