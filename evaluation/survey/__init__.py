"""What invited people see: the satisfaction survey and the judging of results."""
