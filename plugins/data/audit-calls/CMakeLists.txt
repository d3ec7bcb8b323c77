tenon_add_shipped_module(audit-calls)
