"""What keeps released programs and files working: old paths, formats and states."""
