from pyopt.cli.main import main

main()
