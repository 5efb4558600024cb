from wordtide_service.cli import main

main(prog_name="wordtide")
