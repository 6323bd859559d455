"""DICOM files. No text from a header leaves this package, but for the one coded tag that is asked for."""
