title: Research
summary: A question answered from sources, checked, and written up.
roles: [researcher, fact-checker, editor]
