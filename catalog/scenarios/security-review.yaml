title: Security review
summary: One member finds, another fixes, and a third follows the personal data.
roles: [security-auditor, security-engineer, privacy-engineer]
