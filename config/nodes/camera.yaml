# The camera node's own parameters. In the first five, "off" switches the source off.
camera_url:
  default: ""
  environment: FOMO_NICLA_URL
  description: The Nicla's LAN server, as in http://192.168.1.50:8080. Empty means there is none.
camera_port:
  default: ""
  environment: FOMO_NICLA_PORT
  description: The Nicla's serial port. Empty finds it by its USB id.
dash_url:
  default: http://127.0.0.1:8091
  environment: FOMO_DASH
  description: A cockpit to take snapshots from.
webcam:
  default: "0"
  environment: FOMO_WEBCAM
  description: The local source, as a webcam's index or device, a URL, or a video or image file.
wrist_camera:
  default: ""
  environment: FOMO_WRIST_CAMERA
  description: The wrist source, given as the webcam is. The robot's profile must have one.
stream:
  default: auto
  environment: FOMO_STREAM
  description: >-
    The source of the image topics: lan, usb, dash, local, wrist or off. auto is the head's camera,
    or the webcam of a robot without a head.
mounted:
  default: true
  environment: FOMO_NICLA_MOUNTED
  description: Whether the Nicla is on the head, and not on the bench.
port:
  default: ""
  environment: FOMO_PORT
  description: The servos' serial port, named here so that it is never taken for a camera.
