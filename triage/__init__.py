"""The application: config, store, pipeline, incidents, reports and the command line."""
