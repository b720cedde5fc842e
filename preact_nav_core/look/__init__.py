"""What the robot would make of a photograph, as the first frame of a trip."""
