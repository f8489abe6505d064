title: Open-source upkeep
summary: Fixes that are reviewed, documented and released.
roles: [software-engineer, code-reviewer, technical-writer, release-manager]
