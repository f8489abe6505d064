title: Product discovery
summary: Whether to build it, for whom, and what comes first.
roles: [product-manager, ux-researcher, market-analyst, product-designer]
