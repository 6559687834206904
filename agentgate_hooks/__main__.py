from agentgate_hooks.cli import main

main()
