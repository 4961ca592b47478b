# A variant names the rules that it changes, and keeps all the rest. After each change run:
#   ribbit check $file
#   ribbit play $file
ribbit: 1
$title
$of
text: Say here, in your own words, what is different.

# This variant changes nothing yet. Take the `# ` off the lines of a block below, and make it your own.
# A rule's path is its keys with dots between them. To see them all, run:
#   ribbit rules $base --spec

$ideas
