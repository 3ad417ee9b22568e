from lsazip.cli.start import lsazip

lsazip()
