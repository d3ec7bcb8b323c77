# Only a manifest. A module that waits for a setting stays off when another requires it, so agent-tools cannot
# have this condition itself.
tenon_add_shipped_module(agent-settings)
