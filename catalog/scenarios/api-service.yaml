title: API service
summary: An interface designed first, then built on a sound schema and tested.
roles: [api-designer, backend-engineer, database-engineer, tester]
