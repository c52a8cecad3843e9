sample_archives = []
