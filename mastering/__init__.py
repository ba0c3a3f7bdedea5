"""Turns sources into entities, with the engine and the apps that store its inputs and results."""
