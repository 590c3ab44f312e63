"""`python -m spark_cli` is the `spark` command."""

from .cli.app import main

main()
