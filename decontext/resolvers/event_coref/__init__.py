"""event-coref: event chains beside entity chains."""
