title: Web app
summary: Two builders who agree an API, a tester, and a lead to settle the design.
roles: [tech-lead, frontend-engineer, backend-engineer, tester]
