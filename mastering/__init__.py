"""From sources to entities: the engine, and the apps that store what goes in and comes out."""
