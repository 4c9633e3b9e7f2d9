"""Files. `tables` saves and loads one table, and `dataset` writes one that needs many files.

`parquet` is their format, and `migration` brings an old table up to date. `spreadsheet` writes CSV,
and `files` puts any bytes safely on disk.
"""
