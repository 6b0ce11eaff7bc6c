"""A class: rosters in, worksheets out; submissions in, marks out.

To follow `hmmteach assign`, start at `assigning.assign`. To follow `hmmteach grade`, start at
`grading.Grading`, which takes these steps:

    submissions     reads the files that were handed in
    arrivals        finds whose each file is
    file_changes    checks that people's decisions were made for these files
    matching        chooses one file for each student
    student_marks   marks that file, and applies the `overrides` and the marks given `by_hand`
    copying         compares the students' wrong numbers

`gradebook` then fills in the export from Canvas or Moodle, which are called the platforms.
"""
