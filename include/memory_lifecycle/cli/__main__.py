from memory_lifecycle.cli import main

main()
