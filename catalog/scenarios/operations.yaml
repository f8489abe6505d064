title: Operations
summary: Infrastructure, the pipeline that deploys to it, and the alerts that watch it.
roles: [cloud-engineer, devops-engineer, site-reliability-engineer]
