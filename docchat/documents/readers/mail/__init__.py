"""Email in its three forms: a message as eml or as Outlook's msg, and a mailbox as mbox."""
