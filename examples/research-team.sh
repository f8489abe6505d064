#!/bin/sh
# A team that answers questions from the sources in the folder that you run this from, and writes a digest every Friday.
set -e

troupe team create research --workspace . --topic-budget 20

troupe team add research finder --role researcher
troupe team add research checker --role fact-checker
troupe team add research writer --role editor --permission edits

troupe budget research --dollars 5
troupe schedule --team research --to writer --topic digest "cron:0 16 * * 5" "Write this week's findings to digest.md, and have checker verify each claim."
troupe team status research
