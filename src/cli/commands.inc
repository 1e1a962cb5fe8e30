// Every command: the words that name it, and the function in commands/ that declares it.
LOAM_COMMAND("version", version_command)
