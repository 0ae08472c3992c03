from cbir_site.cli import main

main()
