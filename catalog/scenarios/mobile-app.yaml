title: Mobile app
summary: An app, the service behind it, and the flows that join them.
roles: [product-designer, mobile-engineer, backend-engineer, tester]
