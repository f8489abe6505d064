title: Machine learning
summary: Data, an honest evaluation, and a model in service.
roles: [data-engineer, data-scientist, ml-engineer]
