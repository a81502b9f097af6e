"""How common each disease is."""
