"""What is usual at this site, down to the details of an alert.

`gist` takes from an alert what matters here. `forms` turns a value into ever coarser forms, and `arguments` splits a
command. `details` lists those for each role of an alert, `values` counts the days on which each was seen, and
`routine` puts the answers together.
"""
