from ribbit.cli import main

main()
