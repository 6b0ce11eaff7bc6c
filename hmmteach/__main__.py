from hmmteach.cli import main

main(prog_name="hmmteach")
