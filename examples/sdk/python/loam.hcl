version = 1

program {
  command = ["python3", "main.py"]
}

sdk "python" {
  only = [
    "aws_internet_gateway",
    "aws_route_table*",
    "aws_security_group",
    "aws_subnet",
    "aws_vpc",
    "data.aws_availability_zones",
  ]
}
