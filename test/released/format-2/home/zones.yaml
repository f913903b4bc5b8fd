# My desk.
boxes:
  - name: monitor  # behind the arm
    min: [-0.40, -0.30, 0.0]
    max: [-0.25, 0.30, 0.45]
table:
  z: -0.0116
