"""The approval screen: `page` and `dialogue` serve every kind of request, and each kind has a module of its own."""
