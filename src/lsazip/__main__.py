from lsazip.cli.main import main

main()
