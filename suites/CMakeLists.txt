perfrig_add_subfolders()
