# troupe graph create TEAM examples/orders.graph.yaml
name: Orders
tasks:
  - key: schema
    subject: Add the orders table and its migration
    mutates: true
  - key: api
    subject: Add the endpoints that list and create orders
    after: [schema]
    mutates: true
  - key: page
    subject: Add the page that lists orders
    after: [schema]
    mutates: true
  - key: audit
    subject: Check that nobody can read another customer's orders
    after: [api, page]
  - key: fix
    subject: Close the gaps that the audit found
    when: { task: audit, outcome: gaps }
    mutates: true
  - key: docs
    subject: Document orders in the README
    after: [audit, fix]
    mutates: true
