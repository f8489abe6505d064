title: Data platform
summary: From raw sources to numbers that people can act on.
roles: [data-engineer, database-engineer, data-analyst]
