#!/bin/sh
# A team that builds in the repository that you run this from. Every change must pass npm test before it is merged.
# The repository needs a committed package-lock.json, for npm ci.
set -e

troupe team create shop --permission edits --check "npm test" --setup "npm ci"
troupe profile create Builder --allow "npm test *" --allow "npm run lint" --dollars 5

troupe team add shop api --role backend-engineer --profile Builder
troupe team add shop web --role frontend-engineer --profile Builder
troupe team add shop review --role code-reviewer --permission safe

troupe budget shop --dollars 15
troupe graph create shop "$(dirname "$0")/orders.graph.yaml"
troupe team status shop
