from clippy.cli import main

main()
