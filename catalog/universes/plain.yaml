title: Named after their roles
names: []
