"""A network on AWS: a public subnet in each zone, and a security group for web servers."""

from sdk import fn, loam
from sdk.aws.data.availability_zones import DataAwsAvailabilityZones
from sdk.aws.functions import arn_parse
from sdk.aws.internet_gateway import AwsInternetGateway
from sdk.aws.provider import AwsProvider, DefaultTags
from sdk.aws.route_table import AwsRouteTable, Route
from sdk.aws.route_table_association import AwsRouteTableAssociation
from sdk.aws.security_group import AwsSecurityGroup, Ingress
from sdk.aws.subnet import AwsSubnet
from sdk.aws.vpc import AwsVpc

ANYWHERE = "0.0.0.0/0"

region = loam.variable("region", loam.String, default="eu-west-1")
zone_count = loam.variable(
    "zone_count",
    loam.Number,
    default=2,
    validations=lambda count: [loam.Condition(count >= 1, "A network needs a zone.")],
)

AwsProvider(region=region, default_tags=DefaultTags(tags={"Project": "loam-example"}))
zones = DataAwsAvailabilityZones("all", state="available")

vpc = AwsVpc(
    "main",
    cidr_block="10.0.0.0/16",
    tags={"Name": "main"},
    opts=loam.Options(ignore_changes=lambda it: [it.tags["LastAudit"]]),
)
gateway = AwsInternetGateway("main", vpc_id=vpc.id)
routes = AwsRouteTable(
    "public", vpc_id=vpc.id, route=[Route(cidr_block=ANYWHERE, gateway_id=gateway.id)]
)

subnets = loam.count(
    zone_count,
    lambda i: AwsSubnet(
        "public",
        vpc_id=vpc.id,
        availability_zone=zones.names[i],
        cidr_block=fn.cidrsubnet(vpc.cidr_block, 8, i),
        tags={"Name": "public-" + zones.names[i]},
    ),
)
loam.count(
    subnets.length(),
    lambda i: AwsRouteTableAssociation("public", subnet_id=subnets[i].id, route_table_id=routes.id),
)

web = AwsSecurityGroup(
    "web",
    vpc_id=vpc.id,
    ingress=[
        Ingress(protocol="tcp", from_port=port, to_port=port, cidr_blocks=[ANYWHERE])
        for port in (80, 443)
    ],
    opts=loam.Options(create_before_destroy=True),
)

loam.output("account", arn_parse(vpc.arn).account_id)
loam.output("security_group", web.id)
loam.output("subnets", subnets.map(lambda subnet: subnet.id))
