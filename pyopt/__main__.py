from pyopt.cli.start import main

main()
