title: Documentation
summary: A manual that is written, tried by an engineer, and edited.
roles: [technical-writer, software-engineer, editor]
